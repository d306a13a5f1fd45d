@echo off
rem Set Rollscope up if need be, then run it. On Linux and macOS, use ./run.
rem
rem   .\run              open the workbench
rem   .\run ARGS         rollscope ARGS
rem   .\run test [ARGS]  run the tests; ARGS go to pytest
setlocal

rem Any Python from 3.8 on can start app\bootstrap.py, which chooses the one to install for.
set "starter="
if defined PYTHON call :try "%PYTHON%"
call :try py
call :try python
call :try "%~dp0.venv\Scripts\python.exe"
if not defined starter goto :no_python
"%starter%" -I "%~dp0app\bootstrap.py" %*
exit /b %errorlevel%

:no_python
echo Rollscope needs Python 3.11 or later. Install it from python.org, or set PYTHON to its path. 1>&2
exit /b 1

:try
if defined starter goto :eof
"%~1" -c "import sys; sys.exit(42 if sys.version_info >= (3, 8) else 1)" <nul >nul 2>nul
if "%errorlevel%"=="42" set "starter=%~1"
goto :eof
