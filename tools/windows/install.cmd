@echo off
rem Installs Vestigia for this user. To keep galleries in a shared folder, name it:
rem     install.cmd \\server\share\galleries
"%~dp0python\python.exe" "%~dp0install.py" %*
set status=%errorlevel%
pause
exit /b %status%
